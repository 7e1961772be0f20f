divert(-1)

// Each macro that takes arguments is a plain word without them, so that `full` or `top` can still name a location.
define(`_macro', `define(`$1', `ifelse($'`#, 0, ``$1'', `$2')')')

define(`bool', `byte')
define(`true', `1')
define(`false', `0')

// Loops. The bounds are evaluated once, and the count is kept apart from the name that the body sees.
define(`_loop', `ifelse(eval($2 <= $3), 1, `define(`$1', $2)$4`'_loop(`$1', incr($2), $3, `$4')')')
_macro(`forloop', `pushdef(`$1')_loop(`$1', eval($2), eval($3), `$4')popdef(`$1')')
_macro(`myloop', `forloop(`$1', `$2', `($3) - 1', `$4 $5')forloop(`$1', `$3', `$3', `$4 ')')
_macro(`forallx', `forloop(`x', 0, `(N) - 1', `$1')')

// Queues and stacks.
_macro(`queue', `define(`$1_size', `$2')byte $1[$2];
byte $1_act = 0;
')
_macro(`stack', `queue(`$1', `$2')')
_macro(`empty', `$1_act == 0')
_macro(`full', `$1_act == $1_size')
_macro(`push', `$1[$1_act] = $2, $1_act = $1_act + 1')
_macro(`top', `$1[$1_act - 1]')
_macro(`pop', `$1[$1_act - 1] = 0, $1_act = $1_act - 1')
_macro(`front', `$1[0]')
_macro(`pop_front', `forloop(`_cell', 1, `($1_size) - 1', `$1[decr(_cell)] = $1[_cell], ')dnl
$1[eval(($1_size) - 1)] = 0, $1_act = $1_act - 1')

// Channels with a process in the middle. The processes wait in a diversion, until `system` asks for them.
define(`_channel', `channel $1_in, $1_out;
define(`$1!', `$1_in!')define(`$1?', `$1_out?')define(`_before', divnum)divert(9)dnl
process channel_$1 {
$2
}

divert(_before)')
define(`system', `undivert(9)`system'')

_macro(`buffer_channel', `_channel(`$1', `queue(`buf', `$2')state q;
init q;
trans
    q -> q { guard not(full(`buf')); sync $1_in?buf[buf_act]; effect buf_act = buf_act + 1; },
    q -> q { guard not(empty(`buf')); sync $1_out!front(`buf'); effect pop_front(`buf'); };')')

define(`_cell_channel', `_channel(`$1', `byte v$2;
state ready, tr;
init ready;
trans
    ready -> tr { sync $1_in?v; },$3
    tr -> ready { sync $1_out!v;$4 };')')
_macro(`async_channel', `_cell_channel(`$1')')
_macro(`loosy_channel', `_cell_channel(`$1', `', `
    tr -> ready {},')')
_macro(`bounded_loosy_channel', `_cell_channel(`$1', `, lost = 0', `
    tr -> ready { guard lost < $2; effect lost = lost + 1; },', ` effect lost = 0;')')

divert(0)dnl
