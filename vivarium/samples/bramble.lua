-- Thorns make it slow to eat. It waits with its seeds until it has healed from grazing.
return {
  name = "Bramble", kind = "plant", author = "Vivarium", color = "#6b3fa0",
  traits = { defence = 35, size = 25, eating_speed = 20, speed = 20 },
  act = function(self)
    if self.can_reproduce and self.health == 1 then self:reproduce() end
  end,
}
