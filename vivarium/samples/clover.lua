-- Grows fast and seeds at once. Everything eats it.
return {
  name = "Clover", kind = "plant", author = "Vivarium", color = "#f2a7d0",
  traits = { eating_speed = 60, speed = 40 },
  act = function(self)
    if self.can_reproduce then self:reproduce() end
  end,
}
