% SWI-Prolog loads this in place of the user's own init.pl, whose flags would change answers, and whose output would
% go to stdout. pyswip cannot pass `-f none`.
