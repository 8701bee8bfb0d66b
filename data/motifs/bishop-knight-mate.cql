// King, bishop and knight against the bare king, for two moves at least
cql(matchstring "bishop-knight-mate")
flipcolor line --> {A == 3  B == 1  N == 1  a == 1}{4}
