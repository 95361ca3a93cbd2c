pages() { echo $(($1 / $2)); }
