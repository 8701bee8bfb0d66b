// A pawn becomes a rook, bishop or knight, which is not taken at once
cql(matchstring "underpromotion")
move previous promote [RBN]
promoted = move to . previous
not move capture promoted
