{{ column }}
