// java CpuCount.java
public class CpuCount {
    public static void main(String[] args) {
        int count = Runtime.getRuntime().availableProcessors();
        System.out.println("{\"availableProcessors\": " + count + "}");
    }
}
