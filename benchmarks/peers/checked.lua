-- One connection a thread, so that each reply is checked against its own request. A thread ends
-- after a reply, never with one under way, so the server's CPU is divided by all that it served.
-- Arguments: the file of requests, seconds, the first request's number, threads, a unique word.
local ffi = require("ffi")
ffi.cdef("typedef struct { long s, ns; } moment; int clock_gettime(int, moment *);")
local moment = ffi.new("moment")
local function now()
  ffi.C.clock_gettime(1, moment)
  return tonumber(moment.s) + tonumber(moment.ns) / 1e9
end

local threads = 0
function setup(thread)
  thread:set("place", threads)
  threads = threads + 1
end

local requests, seconds, number, step, word, folder, asked, sent, began
local times = {}

function init(args)
  requests, seconds, step, word = dofile(args[1]), tonumber(args[2]), tonumber(args[4]), args[5]
  number, folder = tonumber(args[3]) + place, args[1]:match("(.*)/")
end

function request()
  asked, sent = requests[number % #requests + 1], now()
  began = began or sent
  local fresh, headers = word .. "-" .. number, {}
  for name, value in pairs(asked.headers) do
    headers[name] = value:gsub("@fresh@", fresh)
  end
  if asked.body == "" then
    return wrk.format("GET", asked.path, headers)
  end
  return wrk.format("POST", asked.path, headers, (asked.body:gsub("@fresh@", fresh)))
end

local function shown(body, texts)
  local count = 0
  for _, text in ipairs(texts) do
    count = count + (body:find(text, 1, true) and 1 or 0)
  end
  return count
end

local function fault(status, headers, body)
  local cache = headers["x-cache"] or headers["X-Cache"] or ""
  if status ~= asked.status then
    return "the status " .. status
  elseif cache ~= asked.cache then
    return "X-Cache: " .. cache
  elseif shown(body, asked.every) < #asked.every then
    return "no " .. table.concat(asked.every, " or no ")
  elseif shown(body, asked.among) < asked.least then
    return shown(body, asked.among) .. " of the " .. asked.least .. " products expected"
  end
end

function response(status, headers, body)
  local ended = now()
  times[#times + 1], number = ended - sent, number + step
  local wrong = fault(status, headers, body or "")
  if wrong or ended - began >= seconds then
    local file = io.open(folder .. "/thread-" .. place, "w")
    file:write(wrong and asked.path .. " " .. asked.body:sub(-120):gsub("\n", " ") .. " gave " .. wrong or "", "\n", table.concat(times, " "))
    file:close()
    io.stdout:write("ended\n")
    io.stdout:flush()
    wrk.thread:stop()
  end
end
