/* Converts between Lua's values and plain data (sandbox/plain.h). Neither function runs any of the
 * sandboxed code, so both may be called between slices. */
#pragma once

#include "sandbox/plain.h"

#include <lua.h>

/* Appends the table at that index. Returns NULL, or what is wrong as the end of a sentence, such as
 * "holds a function". */
const char *plain_value_pack(lua_State *lua, int index, size_t max_bytes, struct buffer *out);

/* Pushes a table, which must be valid. */
void plain_value_push(lua_State *lua, struct span table);
