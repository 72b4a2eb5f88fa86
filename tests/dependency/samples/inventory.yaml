deadline: PT2S
timeout: 500 ms
hedge: 0.08s
max-keys: "500"
policy: { attempts: 4, base: 20ms, cap: 20s }
breaker:
  failures: 5
  openFor: 10s
budget:
  ratio: 0.2
  reserve: 10
bulkhead:
  slots: 20
rate_limit: 100/s
