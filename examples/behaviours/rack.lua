-- Gives whoever uses it a new item of the template that `gives` names, unless they carry one.
return {
  can_use = function(self, command)
    if command.object ~= self then return true end
    for _, item in ipairs(world.carried(command.actor)) do
      if item.template == self.gives then return false, ("You have a %s already."):format(self.gives:lower()) end
    end
  end,

  use = function(self, command)
    if command.object ~= self then return end
    world.create("item", self.gives).owner = command.actor
    world.tell(command.actor, ("You take a %s."):format(self.gives:lower()))
  end,
}
