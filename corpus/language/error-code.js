// Node's own errors have a code.
// @profile node
// @rule run-to-completion
try { setTimeout("not a function", 1); } catch (e) { console.log(e.name, e.code); }
// @expect TypeError ERR_INVALID_ARG_TYPE
