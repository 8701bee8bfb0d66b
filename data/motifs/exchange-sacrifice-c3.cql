// The exchange sacrifice on c3: ...Rxc3 bxc3, and Black stays the exchange down
cql(matchstring "exchange-sacrifice-c3")
power a <= power A + 1
path
  r[x]Nc3 Pb2[x]c3
  -- {#r < #R} {6}
