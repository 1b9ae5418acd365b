-- For a character: takes over the `zone` of each place that it enters, which its player bar shows.
return {
  move = function(self, command)
    local zone = command.destination.zone
    if self == command.actor and zone and zone ~= self.zone then
      self.zone = zone
      world.tell(self, ("You enter %s."):format(zone))
    end
  end,
}
