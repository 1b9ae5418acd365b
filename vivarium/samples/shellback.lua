-- Never runs. Its shell takes the blow, and hurts the attacker.
return {
  name = "Shellback", kind = "herbivore", author = "Vivarium", color = "#3f8f8a",
  traits = { defence = 45, size = 10, energy = 15, eating_speed = 30 },
  act = function(self)
    if self.attacker then return self:defend() end
    if self.can_reproduce then return self:reproduce() end
    if self.energy > 0.9 * self.max_energy then return self:wander(0.6) end

    for _, plant in ipairs(self:look("plant", 4)) do
      if plant.distance < 1 and plant.food > 130 then return self:eat(plant) end
      if plant.distance >= 1 and plant.food > 250 then return self:move_toward(plant, 0.8) end
    end
    self:wander(0.7)
  end,
}
