// A drawn game ends with five checks in a row by one side
cql(matchstring "perpetual-check")
result 1/2-1/2
terminal
{line singlecolor <-- check{5}} or {line <-- . <-- (check <-- .){5}}
