// In the Carlsbad structure, b4-b5 strikes at the pawn on c6
cql(matchstring "minority-attack")
flipcolor {
  Pd4 Pe3 not Pc1-8
  pd5 pc6 not pe1-8
  Pb4--b5
}
