complete -c mergecontent -l by -d 'Keep a bin for each value of this attribute' -r
complete -c mergecontent -l max-entries -d 'The most FlowFiles in a bin' -r
complete -c mergecontent -l max-size -d 'The most content in a bin; a larger FlowFile goes alone' -r
complete -c mergecontent -l max-age -d 'Send a bin when it is this old' -r
complete -c mergecontent -l min-entries -d 'When the input idles, keep a bin that has fewer FlowFiles' -r
complete -c mergecontent -l min-size -d 'When the input idles, keep a bin that has less content' -r
complete -c mergecontent -l max-bins -d 'The most open bins; the oldest goes to make room' -r
complete -c mergecontent -l demarcator -d 'Put this between two members; \\n is a line break' -r
complete -c mergecontent -l header -d 'Put this before the first member' -r
complete -c mergecontent -l footer -d 'Put this after the last member' -r
complete -c mergecontent -l keep-attributes -d 'Which attributes of the members a bin has' -r -f -a "common\t'Those that all members have, with one value'
unique\t'Those on which no two members disagree'"
complete -c mergecontent -l format -d 'What the content of a bin is' -r -f -a "concat\t'The members\' contents'
stream\t'A FlowFile v3 stream, which keeps their attributes'"
complete -c mergecontent -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c mergecontent -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c mergecontent -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c mergecontent -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c mergecontent -l failure -d 'Keep what fails in this folder' -r
complete -c mergecontent -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c mergecontent -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c mergecontent -l defragment -d 'Put the pieces of each split together again'
complete -c mergecontent -l delimiter-files -d 'Take --header, --demarcator and --footer as the names of files that hold them'
complete -c mergecontent -l records -d 'Count each member as its record.count, toward --min-entries and --max-entries'
complete -c mergecontent -l first-name -d 'Name a bin after its first member, as NiFi does, even if several then share a name'
complete -c mergecontent -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c mergecontent -s P -l plain -d 'Write content alone, whatever the input is'
complete -c mergecontent -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c mergecontent -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c mergecontent -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c mergecontent -s h -l help -d 'Print help; --help has every option, and examples'
complete -c mergecontent -s V -l version -d 'Print the version'
