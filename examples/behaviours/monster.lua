-- A creature that strikes back with its `damage`. A target's effects run after the weapon's, so this
-- sees the blow. When it falls, the winner gains its `reward` in `experience`, and it rises again.
-- A player who falls wakes at `home_x`, `home_y` and `home_z`, in `home_zone`.
local function fall(monster, actor)
  monster.health = monster.health_max or 10
  actor.experience = (actor.experience or 0) + (monster.reward or 10)
  actor.kills = (actor.kills or 0) + 1
  world.announce(("%s has slain %s, but another rises."):format(actor.name, monster.name))
  local level = 1 + math.floor(math.sqrt(actor.experience / 10))
  if level > (actor.level or 1) then
    actor.level = level
    actor.health_max = (actor.health_max or 30) + 5
    world.tell(actor, ("You reach level %d."):format(level))
  end
end

local function strike_back(monster, actor)
  local damage = math.random(0, math.floor(monster.damage or 2))
  actor.health = (actor.health or 30) - damage
  world.tell(actor, damage > 0 and ("%s hits you for %d."):format(monster.name, damage) or monster.name .. " misses.")
  if actor.health > 0 then return end
  actor.health = actor.health_max or 30
  actor.x, actor.y, actor.z = actor.home_x or actor.x, actor.home_y or actor.y, actor.home_z or actor.z
  actor.zone = actor.home_zone or actor.zone
  world.tell(actor, "All goes dark. You wake at home, and are well again.")
end

return {
  use = function(self, command)
    if command.target ~= self or not self.health then return end
    if self.health <= 0 then fall(self, command.actor) else strike_back(self, command.actor) end
  end,
}
