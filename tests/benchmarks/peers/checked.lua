-- For wrk: posts a body with a new id each time, and counts the replies that lack the expected text.
-- Arguments: the body up to its id, the first id, the expected text, and the least length.
local start, id, expected, least
local threads = {}
wrong = 0

function setup(thread) threads[#threads + 1] = thread end

function init(arguments)
  start, id, expected, least = arguments[1], tonumber(arguments[2]), arguments[3], tonumber(arguments[4])
end

function request()
  id = id + 1
  return wrk.format("POST", nil, nil, start .. id .. "}")
end

function response(status, _, body)
  if status ~= 200 or #body < least or not body:find(expected, 1, true) then wrong = wrong + 1 end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = threads[1]:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
  print(("RESULT %d %d %d %d"):format(summary.requests, summary.duration, latency:percentile(99), failed))
end
