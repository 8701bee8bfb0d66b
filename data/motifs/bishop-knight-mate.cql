// King, bishop and knight against the bare king
cql()
flipcolor {A == 3  B == 1  N == 1  a == 1}
