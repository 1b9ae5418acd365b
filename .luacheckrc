std = "lua54"
read_globals = { "random" }
max_line_length = 120
