// Lasker's two bishops: Bxh7+ Kxh7, a queen check, and Bxg7
cql(matchstring "double-bishop-sacrifice")
flipcolor path
  B[x]ph7 check k[x]h7
  Q--h1-6 check k--g8
  B[x]pg7
