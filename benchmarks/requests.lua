-- Sends the requests of a file in turn. Each line is a method, a path and perhaps a JSON body.
local prepared, turn = {}, 0

function init(args)
  local headers = {["Authorization"] = "Bearer " .. args[2], ["Content-Type"] = "application/json"}
  for line in io.lines(args[1]) do
    local method, path, body = line:match("(%S+) (%S+) ?(.*)")
    prepared[#prepared + 1] = wrk.format(method, path, headers, body ~= "" and body or nil)
  end
end

function request()
  turn = turn % #prepared + 1
  return prepared[turn]
end

function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50), latency:percentile(99),
        e.connect + e.read + e.write + e.status + e.timeout)
end
