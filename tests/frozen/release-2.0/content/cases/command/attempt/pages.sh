pages() { echo $(($1 / $2 + 1)); }
