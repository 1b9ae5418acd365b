-- Restores the `health` of whoever uses it.
return {
  use = function(self, command)
    if command.object ~= self then return end
    command.actor.health = command.actor.health_max or 30
    world.tell(command.actor, "You drink, and your wounds close.")
  end,
}
