// java ManyWaits.java pool|virtual-threads WAITS MILLISECONDS POOL_THREADS
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

public class ManyWaits {
    public static void main(String[] args) throws Exception {
        int waits = Integer.parseInt(args[1]), milliseconds = Integer.parseInt(args[2]);
        var done = new AtomicInteger();
        long before = peakKib(), began = System.nanoTime();

        try (var executor = args[0].equals("pool")
                ? Executors.newFixedThreadPool(Integer.parseInt(args[3]))
                : Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < waits; i++) {
                executor.submit(() -> {
                    Thread.sleep(milliseconds);
                    return done.incrementAndGet();
                });
            }
        }

        double seconds = (System.nanoTime() - began) / 1e9;
        System.out.printf("{\"done\": %s, \"seconds\": %s, \"before_kib\": %s, \"peak_kib\": %s}%n",
                done, seconds, before, peakKib());
    }

    static long peakKib() throws Exception {
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.split("VmHWM:")[1].split("kB")[0].strip());
    }
}
