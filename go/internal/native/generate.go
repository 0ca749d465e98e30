package native

//go:generate sh generate.sh
