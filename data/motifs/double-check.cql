// Two pieces give check at once
cql(matchstring "double-check")
check
flipcolor {A attacks k > 1}
