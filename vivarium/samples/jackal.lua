-- Sees carrion from far away. It hunts only when it is hungry, and then picks the weakest.
return {
  name = "Jackal", kind = "carnivore", author = "Vivarium", color = "#8d93a8",
  traits = { eyesight = 35, speed = 45, attack = 20 },
  act = function(self)
    if self.can_reproduce then return self:reproduce() end

    local carcass = self:nearest("carcass")
    if carcass and self.energy < 0.9 * self.max_energy then
      if carcass.distance < 1 then return self:eat(carcass) end
      return self:move_toward(carcass, 0.5)
    end
    local weakest
    if self.energy < 0.6 * self.max_energy and self.health > 0.5 then
      for _, prey in ipairs(self:look("herbivore", 4)) do
        prey.effort = prey.distance + 4 * (prey.health + prey.growth)
        if not weakest or prey.effort < weakest.effort then weakest = prey end
      end
    end
    if not weakest then return self:wander(0.35) end
    self:attack(weakest)
    self:move_toward(weakest, weakest.distance < 3 and 1 or 0.5)
  end,
}
