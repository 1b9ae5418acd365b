-- An item that serves only a wielder whose `karma` is not below 0.
return {
  can_use = function(self, command)
    if command.object == self and (command.actor.karma or 0) < 0 then
      return false, "Your heart is not pure"
    end
  end,
}
