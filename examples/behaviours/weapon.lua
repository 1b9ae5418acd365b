-- An item that takes its `damage`, 1 by default, from the `health` of the creature that it is used on.
return {
  can_use = function(self, command)
    if command.object ~= self then return true end
    if tostring(self.owner) ~= command.actor.id then return false, ("Pick up %s first."):format(self.name) end
    if not command.target then return false, "Use it on what?" end
    return command.target.kind == "creature" and command.target.health ~= nil, "You cannot fight that."
  end,

  use = function(self, command)
    if command.object ~= self then return end
    local damage = self.damage or 1
    command.target.health = command.target.health - damage
    world.tell(command.actor, ("You hit %s for %s."):format(command.target.name, damage))
  end,
}
