// A rook beside the cornered king mates, guarded by a knight that also covers the flight square
cql(matchstring "arabian-mate")
mate
flipcolor flip {kh8 Rh7 Nf6}
