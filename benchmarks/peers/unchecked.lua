-- For cached pages. Reading each reply in Lua would cost wrk more than the reply costs nginx,
-- which would then idle between requests and seem dearer than it is.
local requests, number = {}, 0

function init(args)
  for at, each in ipairs(dofile(args[1])) do
    requests[at] = wrk.format("GET", each.path)
  end
end

function request()
  number = number % #requests + 1
  return requests[number]
end

function done(summary, latency)
  local e = summary.errors
  local failed = e.connect + e.read + e.write + e.status + e.timeout
  print("result", summary.requests, summary.duration, summary.bytes, failed, latency:percentile(99))
end
