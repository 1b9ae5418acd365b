-- An item that is eaten, and gives back its `nourishment` in `health`, 5 by default.
return {
  use = function(self, command)
    if command.object ~= self then return end
    local actor = command.actor
    actor.health = math.min((actor.health or 30) + (self.nourishment or 5), actor.health_max or 30)
    world.tell(actor, ("You eat the %s."):format(self.name:lower()))
    world.delete(self)
  end,
}
