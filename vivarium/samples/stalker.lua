-- Creeps up unseen, and strikes hard. It gives up on what outruns it or fights back.
return {
  name = "Stalker", kind = "carnivore", author = "Vivarium", color = "#e07b2a",
  traits = { attack = 40, camouflage = 25, speed = 25, energy = 10 },
  act = function(self)
    local memory = self.memory
    if self.can_reproduce then return self:reproduce() end

    local carcass = self:nearest("carcass")
    if carcass and self.energy < 0.95 * self.max_energy then
      if carcass.distance < 1 then return self:eat(carcass) end
      return self:move_toward(carcass, 0.6)
    end
    if self.energy > 0.6 * self.max_energy then return self:wander(0.3) end
    for _, prey in ipairs(self:look("herbivore", 3)) do
      if prey.id ~= memory.given_up then
        memory.chase = prey.distance < 3 and (memory.chase or 0) + 1 or 0
        if memory.chase > 25 or self.health < 0.5 then memory.given_up, memory.chase = prey.id, 0 end
        self:attack(prey)
        return self:move_toward(prey, prey.distance < 3 and 1 or 0.5)
      end
    end
    self:wander()
  end,
}
