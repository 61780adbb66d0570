// go run cpu_count.go
package main

import (
	"fmt"
	"runtime"
)

func main() {
	fmt.Printf(`{"NumCPU": %d, "GOMAXPROCS": %d}`+"\n", runtime.NumCPU(), runtime.GOMAXPROCS(0))
}
