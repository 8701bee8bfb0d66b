// A knight covers the g-file and a rook or queen mates on the h-file
cql()
mate
flipcolor flipvertical {
  kh7 ag7 Ne7
  [RQ]h1-5 attacks k
}
