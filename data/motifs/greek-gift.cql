// The Greek gift: Bxh7+ Kxh7 and Ng5+, against the castled king
cql(matchstring "greek-gift")
flipcolor {
  kg8
  path B[x]ph7 check k[x]h7 N--g5 check
}
