complete -c compresscontent -l format -d 'The format [default: gzip, or with -d any]' -r -f -a "gzip\t''
zstd\t''
bzip2\t''
xz\t''"
complete -c compresscontent -l level -d '0 to 9, or to 22 for zstd [default: gzip 6, zstd 3, bzip2 9, xz 3]' -r
complete -c compresscontent -l from -d 'Work on these queues, and pass other FlowFiles through [default: main]' -r
complete -c compresscontent -l to -d 'Send a relationship, by default the first, to these queues; may be repeated' -r
complete -c compresscontent -l terminate -d 'Drop this relationship on purpose; may be repeated' -r
complete -c compresscontent -s a -l attr -d 'Set an attribute on each incoming FlowFile' -r
complete -c compresscontent -l failure -d 'Keep what fails in this folder' -r
complete -c compresscontent -l max-buffer -d 'The most that one line, text, record, element or result may take in memory' -r
complete -c compresscontent -l generate -d 'Print the man page or a shell completion' -r -f -a "man\t''
bash\t''
zsh\t''
fish\t''"
complete -c compresscontent -s d -l decompress -d 'Decompress'
complete -c compresscontent -l keep-name -d 'Leave filename as it is'
complete -c compresscontent -l pass-plain -d 'With -d, pass on content that is not compressed'
complete -c compresscontent -s F -l framed -d 'Write a FlowFile stream, which keeps attributes, whatever the input is'
complete -c compresscontent -s P -l plain -d 'Write content alone, whatever the input is'
complete -c compresscontent -l raw-input -d 'Take input as one plain FlowFile, even if it starts like a stream or an archive'
complete -c compresscontent -s v -l verbose -d 'Log each FlowFile and a closing count'
complete -c compresscontent -l progress -d 'Draw a progress bar when standard error is a terminal'
complete -c compresscontent -s h -l help -d 'Print help; --help has every option, and examples'
complete -c compresscontent -s V -l version -d 'Print the version'
