//! Short decimals, which most cells of large tables are. They are read sooner than floats, and kept in half the room.

use std::hint::select_unpredictable;
use std::ops::Range;

/// Up to eight digits with their sign, above four bits that count those after the point.
#[derive(Clone, Copy)]
pub struct Decimal(i32);

const MOST_DIGITS: usize = 8;

const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

impl Decimal {
    const MISSING: Self = Self(15);

    /// The cell at `span`, if it is a minus sign or none, then up to eight digits or seven and a point.
    /// It is read as one word, with the text before it, so a cell at the very start is declined.
    #[inline(always)]
    pub fn parse(text: &[u8], span: Range<usize>) -> Option<Self> {
        let negative = *text.get(span.start)? == b'-';
        let length = span.end.wrapping_sub(span.start + usize::from(negative));
        let word = u64::from_le_bytes(*text.get(..span.end)?.last_chunk()?);
        if !(1..=MOST_DIGITS).contains(&length) {
            return None;
        }
        // Each digit becomes its value, and each byte before the cell a leading zero.
        let digits = (word ^ each(b'0')) & u64::MAX << (64 - 8 * length);
        let others = (((digits & each(0x7f)) + each(0x80 - 10)) | digits) & each(0x80);
        let (digits, decimals) = if others == 0 {
            (digits, 0)
        } else {
            let shift = others.trailing_zeros() - 7;
            if others & (others - 1) != 0 || (word >> shift) as u8 != b'.' || shift == 56 {
                return None;
            }
            ((digits & ((1 << shift) - 1)) << 8 | digits & u64::MAX << (shift + 8), 7 - shift / 8)
        };
        // Neighbours are joined into numbers of two digits, then four, then eight.
        let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
        let size = (fours as u32 * 10_000 + (fours >> 32) as u32) as i32;
        Some(Self(select_unpredictable(negative, -size, size) << 4 | decimals as i32))
    }

    #[inline(always)]
    pub fn has_point(self) -> bool {
        self.0 & 15 != 0
    }

    /// Both sides of the division are exact, so it rounds as reading the text does.
    #[inline(always)]
    pub fn value(self) -> f64 {
        const DIVISORS: [f64; 16] = {
            let (mut divisors, mut decimals) = ([f64::NAN; 16], 0);
            while decimals <= MOST_DIGITS {
                divisors[decimals] = 10_u32.pow(decimals as u32) as f64;
                decimals += 1;
            }
            divisors
        };
        f64::from(self.0 >> 4) / DIVISORS[(self.0 & 15) as usize]
    }
}

/// A column's numbers while it is read: floats, then the decimals since the last float.
#[derive(Default)]
pub struct Numbers {
    floats: Vec<f64>,
    decimals: Vec<Decimal>,
}

impl From<Vec<f64>> for Numbers {
    fn from(floats: Vec<f64>) -> Self {
        Self { floats, decimals: Vec::new() }
    }
}

impl Numbers {
    #[inline(always)]
    pub fn push_decimal(&mut self, decimal: Decimal) {
        self.decimals.push(decimal);
    }

    pub fn push(&mut self, value: f64) {
        if value.is_nan() {
            self.decimals.push(Decimal::MISSING);
        } else {
            self.floats.extend(self.decimals.drain(..).map(Decimal::value));
            self.floats.push(value);
        }
    }

    /// Replaces `values` with all the numbers.
    pub fn write_to(&self, values: &mut Vec<f64>) {
        values.clone_from(&self.floats);
        values.extend(self.decimals.iter().map(|decimal| decimal.value()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::methods::battery::for_all;

    fn parse(cell: &str) -> Option<Decimal> {
        Decimal::parse(format!("1.5,-9.,{cell},").as_bytes(), 8..8 + cell.len())
    }

    #[test]
    fn a_decimal_is_the_number_that_its_text_is() {
        for_all(2000, "-?[0-9]{0,4}[.][0-9]{1,3}|-?[0-9]{1,8}", |text| {
            assert_eq!(parse(&text).map(Decimal::value), text.parse().ok());
        });
        for text in ["", "-", ".", "1.", "--1", "1-", "1.2.3", "1,5", "1e5", " 1", "1/2", "1:2", "½", "123456789"] {
            assert!(parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn numbers_keep_their_order() {
        let (mut numbers, mut values) = (Numbers::from(vec![1.0]), Vec::new());
        numbers.push_decimal(parse("-2.5").unwrap());
        numbers.push(f64::NAN);
        numbers.push(1e300);
        numbers.push_decimal(parse("99999999").unwrap());
        numbers.write_to(&mut values);
        assert_eq!(format!("{values:?}"), "[1.0, -2.5, NaN, 1e300, 99999999.0]");
    }
}
