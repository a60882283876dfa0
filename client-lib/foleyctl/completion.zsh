#compdef foleyctl

local state line
local -a names
_arguments -C '--socket[where the daemon listens]:socket:_files' '(- *)--help' '(- *)--version' \
    '1:command:(run status top clients voices monitor volume volumes forget mute unmute solo unsolo trim trims untrim stop disconnect readmit devices device hrtf restart record play test)' \
    '*::argument:->arguments'
[[ $state == arguments ]] || return

case $line[1] in
run) _arguments -S '--name[the name that volume and ducking go by]:client' '*::command:_normal' ;;
status) _arguments '--check[fail when no device works]' --json ;;
clients | devices | volumes) _arguments --json ;;
hrtf) _arguments '1:mode:(auto on off)' ;;
record) _arguments '--seconds[stop after so long]:seconds' '*:file:_files -g "*.(wav|flac)"' ;;
play)
    _arguments '--loop[repeat until Ctrl-C]' '--stream[read the file as it plays]' '--gain:volume' '--pitch:factor' \
        '--position:x,y,z' '--name:client' '*:file:_files' ;;
device)
    names=(default ${(f)"$(foleyctl devices 2>/dev/null | sed -n 's/^[* ] [0-9]*  //p')"})
    compadd -a names ;;
forget)
    names=(${(f)"$(foleyctl volumes --json 2>/dev/null | sed -n 's/^    "client": "\(.*\)",$/\1/p')"})
    compadd -a names ;;
readmit)
    names=(${(f)"$(foleyctl clients 2>/dev/null | sed -n 's/ (pid [0-9]*) has been disconnected;.*//p')"})
    compadd -a names ;;
voices | monitor | volume | mute | unmute | solo | unsolo | trim | trims | untrim | stop | disconnect)
    case $CURRENT:$line[1] in
    2:*) names=(${(f)"$(foleyctl clients --json 2>/dev/null | sed -n 's/^    "name": "\(.*\)",$/\1/p')"}) ;;
    3:stop) names=(${(f)"$(foleyctl voices --json -- ${(Q)line[2]} 2>/dev/null | sed -n 's/^    "name": "\(.*\)",$/\1/p')"}) ;;
    3:*mute | 3:*solo | 3:*trim)
        names=(${(f)"$(foleyctl clients --json 2>/dev/null | client=${(Q)line[2]} awk -F '"' '
            /^    "name"/ { own = $4 == ENVIRON["client"] } own && /^        "name"/ && $4 != "" { print $4 }')"}) ;;
    3:trims) names=(--code --json) ;;
    4:mute | 4:solo) names=(on off toggle) ;;
    esac
    compadd -a names ;;
esac
