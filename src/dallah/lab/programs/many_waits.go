// go run many_waits.go goroutines WAITS MILLISECONDS
package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

func main() {
	waits, _ := strconv.Atoi(os.Args[2])
	milliseconds, _ := strconv.Atoi(os.Args[3])
	before, began := peakKib(), time.Now()

	finished := make(chan int)
	for i := 0; i < waits; i++ {
		go func() {
			time.Sleep(time.Duration(milliseconds) * time.Millisecond)
			finished <- 1
		}()
	}
	done := 0
	for done < waits {
		done += <-finished
	}

	fmt.Printf(`{"done": %d, "seconds": %f, "before_kib": %s, "peak_kib": %s}`+"\n",
		done, time.Since(began).Seconds(), before, peakKib())
}

func peakKib() string {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		panic(err)
	}
	return strings.Fields(strings.Split(string(status), "VmHWM:")[1])[0]
}
