-- Sees far and runs fast. It eats little at a time, and breeds whenever it can.
return {
  name = "Hopper", kind = "herbivore", author = "Vivarium", color = "#e8d5b0",
  traits = { speed = 45, eyesight = 30, eating_speed = 25 },
  act = function(self)
    local hunter = self:nearest("carnivore")
    if hunter and hunter.distance < 3 and self.energy > 500 then return self:move_away(hunter) end
    if self.can_reproduce then return self:reproduce() end

    if self.energy < 0.9 * self.max_energy then
      for _, plant in ipairs(self:look("plant", 4)) do
        if plant.food > 200 then
          if plant.distance < 1 then return self:eat(plant) end
          return self:move_toward(plant, 0.45)
        end
      end
    end
    self:wander(0.4)
  end,
}
