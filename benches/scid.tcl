# Scid's side of compare.py:  tkscid scid.tcl BASE import FILE  or  tkscid scid.tcl BASE QUERY
# A query prints its number of games, and the milliseconds from opening the database to the answer.
lassign $argv path job file

proc reach {db games line} {
    sc_game new
    foreach san $line { sc_move addSan $san }
    sc_filter search $db $games board nocache
}

proc both_rated {db games combine} {
    sc_filter search $db $games header -filter $combine -welo {2600 4000} -belo {2600 4000}
}

proc answer {db job} {
    if {$job eq "material"} {
        set counts {}
        foreach {man count} {wq 0 wr 1 wb 0 wn 0 wm 0 wp 1 bq 0 br 1 bb 0 bn 0 bm 0 bp 0} {
            lappend counts -$man [list $count $count]
        }
        sc_search material {*}$counts -filter RESET -flip 0 -length 1 -range {0 999}
        return dbfilter
    }
    set games [sc_filter new $db]
    if {$job eq "header"} {
        both_rated $db $games RESET
        return $games
    }
    set najdorf {Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6 Be3 e5 Nb3 Be6}
    reach $db $games [concat e4 c5 [expr {$job eq "middle" ? $najdorf : ""}]]
    if {$job eq "filtered"} { both_rated $db $games AND }
    sc_tree stats $db $games 0 frequency
    return $games
}

if {$job eq "import"} {
    set db [sc_base create SCID4 $path]
    sc_base import $db $file
    sc_base close $db
} else {
    set start [clock microseconds]
    set db [sc_base open $path]
    set games [answer $db $job]
    set elapsed [expr {([clock microseconds] - $start) / 1000.0}]
    puts "[sc_filter count $db $games] $elapsed"
}
exit
