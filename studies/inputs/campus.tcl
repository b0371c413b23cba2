# A switched network, as SPEC's omnetpp simulates: hosts on a ring of switches send to one another.
# The argument is the number of simulated seconds.
set seconds [lindex $argv 0]
set switches 3
set hosts 6

# By default a packet has room for every protocol's header, and ns spends its time clearing them.
remove-all-packet-headers
add-packet-header Flags IP TCP SCTP
set ns [new Simulator]
# omnetpp keeps its events in a binary heap too.
$ns use-scheduler Heap
set random [new RNG]
$random seed 1

Queue set limit_ 50000
for {set i 0} {$i < $switches} {incr i} {
    set switch($i) [$ns node]
}
for {set i 0} {$i < $switches} {incr i} {
    $ns duplex-link $switch($i) $switch([expr {($i + 1) % $switches}]) 1Gb 5ms DropTail
}
for {set i 0} {$i < $hosts} {incr i} {
    set host($i) [$ns node]
    set delay [$random uniform 0.002 0.005]
    $ns duplex-link $host($i) $switch([expr {$i % $switches}]) 100Mb $delay DropTail
}

# Start flows among three hosts, of which the lowest is `first`.
proc connect {source sink first flows} {
    for {set i 0} {$i < $flows} {incr i} {
        set from $::host([expr {$first + $i % 3}])
        set to $::host([expr {$first + ($i + 1 + $i / 3 % 2) % 3}])
        set sender [$::ns create-connection $source $from $sink $to $i]
        $::ns at [$::random uniform 0 0.02] "[$sender attach-app FTP] start"
    }
}

# The working set: TCP's wide windows keep 48,000 packets alive at once.
Agent/TCP set packetSize_ 200
Agent/TCP set window_ 8000
Agent/TCP set windowInitOption_ 1
Agent/TCP set windowInit_ 8000
connect TCP TCPSink 0 6

# The allocations: ns recycles its packets, but SCTP allocates several small objects for each.
# Its windows are narrow, since wide ones make each packet much slower to simulate.
Agent/SCTP set mtu_ 200
Agent/SCTP set dataChunkSize_ 168
Agent/SCTP set initialRwnd_ 32000
connect SCTP SCTP 3 12

set monitor [$ns monitor-queue $switch(2) $host(5) ""]
proc finish {} {
    puts "[$::monitor set pdepartures_] packets reached the last host"
    exit 0
}
$ns at $seconds finish
$ns run
