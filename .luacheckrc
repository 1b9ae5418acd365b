std = "lua54"
read_globals = { "random" }
max_line_length = 120
files["examples/behaviours"] = { read_globals = { "world" }, unused_args = false }
