# The median of values[1] to values[count], which it sorts.
function median(values, count,    gap, i, j, value) {
    for (gap = int(count / 2); gap > 0; gap = int(gap / 2))
        for (i = gap + 1; i <= count; i++) {
            value = values[i]
            for (j = i; j > gap && values[j - gap] > value; j -= gap) values[j] = values[j - gap]
            values[j] = value
        }
    return values[int((count + 1) / 2)]
}
