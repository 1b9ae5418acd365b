-- The script for wrk. It sends requests from peers picked at random, and checks every reply.
-- Its arguments are a stream's file (see requests.js), the number of peers, and "in-order" to go
-- through the peers in turn, so that none has two requests in flight.
local ffi = require("ffi")
ffi.cdef("int gettimeofday(long *time, void *zone);")

local time = ffi.new("long[2]")
local templates, expected, peers, in_order = {}, nil, nil, nil
local peer = -1
right, wrong, example = 0, 0, ""

local placeholders = {
    address = function()
        local address = peer * 2654435761 % (223 * 2 ^ 24) + 2 ^ 24
        return string.format("%d.%d.%d.%d",
            address / 2 ^ 24, address / 2 ^ 16 % 256, address / 256 % 256, address % 256)
    end,
    peer_number = function() return string.format("%012d", peer) end,
    port = function() return 10000 + math.floor(peer / 2) % 50000 end,
    milliseconds = function()
        ffi.C.gettimeofday(time, nil)
        return string.format("%d%03d", tonumber(time[0]), tonumber(time[1]) / 1000)
    end,
}

-- Splits a template into a list of literal texts and of the functions that fill its placeholders.
local function compile(template)
    local pieces = {}
    for text, name in template:gmatch("([^$]*)%$?([a-z_]*)") do
        pieces[#pieces + 1] = text
        pieces[#pieces + 1] = placeholders[name]
    end
    return pieces
end

function init(arguments)
    for part in io.open(arguments[1], "rb"):read("*a"):gmatch("[^\f]+") do
        if expected then templates[#templates + 1] = compile(part) else expected = part end
    end
    peers, in_order = tonumber(arguments[2]), arguments[3] == "in-order"
    math.randomseed(os.time())
end

function request()
    peer = in_order and (peer + 1) % peers or math.random(0, peers - 1)
    local texts = {}
    for i, piece in ipairs(templates[peer % #templates + 1]) do
        texts[i] = type(piece) == "string" and piece or piece()
    end
    return table.concat(texts)
end

function response(status, _, body)
    if status == 200 and body:find(expected, 1, true) then
        right = right + 1
    else
        wrong, example = wrong + 1, status .. " " .. body:sub(1, 300)
    end
end

local thread
function setup(only) thread = only end

function done(summary)
    local errors = summary.errors
    io.write(string.format("result %d %d %d %d %s\n", thread:get("right"), thread:get("wrong") + errors.timeout,
        errors.connect + errors.read + errors.write, summary.duration, thread:get("example")))
end
