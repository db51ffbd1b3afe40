package e2e

import (
	"fmt"
	"os"
	"time"
)

// measure runs a command that must succeed. It also gives the most resident bytes of dspgen and its workers together; 0 except on Linux.
func (u *user) measure(line string) (time.Duration, int) {
	j := u.prepare(line)
	start := time.Now()
	check(u.tb, j.Start())
	done, peak := make(chan bool), make(chan int)
	go func() {
		for most := 0; ; {
			select {
			case <-done:
				peak <- most
				return
			case <-time.After(max(2*time.Millisecond, time.Since(start)/50)):
				most = max(most, residentBytes(j.Process.Pid))
			}
		}
	}()
	j.finish(0)
	took := time.Since(start)
	close(done)
	return took, <-peak
}

func residentBytes(pid int) int {
	var size, pages int
	_, _ = fmt.Sscan(procFile(pid, "statm"), &size, &pages)
	total := pages * os.Getpagesize()
	for _, child := range children(pid) {
		total += residentBytes(child)
	}
	return total
}
