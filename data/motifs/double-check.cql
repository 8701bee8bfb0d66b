// Two pieces give check at once
cql()
check
flipcolor {A attacks k > 1}
