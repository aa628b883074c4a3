/** Spends its time in one method, which the JVM soon compiles. */
public final class Spin {
    private Spin() {
    }

    static int churn(int seed) {
        int state = seed;
        for (int i = 0; i < 100_000; i++) {
            state = (state ^ state >>> 13) * 1664525 + i;
        }
        return state;
    }

    public static void main(String[] arguments) {
        int state = 1;
        for (int i = 0; i < 6000; i++) {
            state = churn(state);
        }
        System.out.println(state);
    }
}
