-- A weapon that takes `undead_damage` more, 10 by default, from the `health` of an `undead` target.
return {
  use = function(self, command)
    local target = command.target
    if command.object == self and target and target.undead and target.health then
      local damage = self.undead_damage or 10
      target.health = target.health - damage
      world.tell(command.actor, ("%s flares, and burns %s for %s more."):format(self.name, target.name, damage))
    end
  end,
}
