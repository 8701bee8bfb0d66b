// A knight covers the g-file and a rook or queen mates on the h-file
cql(matchstring "anastasia-mate")
mate
flipcolor flipvertical {
  kh7-8 ag7 Ne7
  [RQ]h1-5 attacks k
}
