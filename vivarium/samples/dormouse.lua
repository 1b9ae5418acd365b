-- Hard to see, and hardest in a forest. It remembers a home there, and tells its young.
local function forage(self)
  for _, plant in ipairs(self:look("plant", 4)) do
    if plant.food > 200 then
      if plant.distance < 1 then return self:eat(plant) end
      return self:move_toward(plant, 0.8)
    end
  end
  self:wander(0.7)
end

return {
  name = "Dormouse", kind = "herbivore", author = "Vivarium", color = "#c98a4b",
  traits = { camouflage = 55, speed = 15, eating_speed = 20, energy = 10 },
  act = function(self)
    local memory = self.memory
    if self.terrain == "forest" and not memory.home then
      memory.home = { x = self.x, y = self.y }
      print("found a home")
    end
    if self.sick then memory.home = nil end
    if self.energy < 0.65 * self.max_energy then memory.hungry = true end
    if self.energy > 0.95 * self.max_energy then memory.hungry = false end

    if self.can_reproduce then return self:reproduce({ home = memory.home }) end
    if memory.hungry then return forage(self) end
    if memory.home then self:move_toward(memory.home, 0.6) else self:wander() end
  end,
}
