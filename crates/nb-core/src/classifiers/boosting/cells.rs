//! Each row's place in a table, in two bytes where that is enough. A long fit's memory is mostly these.

use std::ops::Range;

#[derive(Clone)]
pub enum Cells {
    Narrow(Vec<u16>),
    Wide(Vec<u32>),
}

impl Cells {
    /// All are below `size`.
    pub fn new(size: usize, cells: impl IntoIterator<Item = u32>) -> Self {
        if size <= 1 << 16 {
            Self::Narrow(cells.into_iter().map(|cell| cell as u16).collect())
        } else {
            Self::Wide(cells.into_iter().collect())
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Narrow(cells) => cells.len(),
            Self::Wide(cells) => cells.len(),
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> usize {
        match self {
            Self::Narrow(cells) => cells[row].into(),
            Self::Wide(cells) => cells[row] as usize,
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// What `table` has for each row's cell.
    pub fn looked_up<T: Copy, C: FromIterator<T>>(&self, table: &[T]) -> C {
        match self {
            Self::Narrow(cells) => cells.iter().map(|&cell| table[usize::from(cell)]).collect(),
            Self::Wide(cells) => cells.iter().map(|&cell| table[cell as usize]).collect(),
        }
    }

    /// Those of some rows, which may be written to `room`.
    #[inline(always)]
    pub fn widened<'a>(&'a self, rows: Range<usize>, room: &'a mut [u32]) -> &'a [u32] {
        match self {
            Self::Narrow(cells) => {
                let room = &mut room[..rows.len()];
                room.iter_mut().zip(&cells[rows]).for_each(|(wide, &cell)| *wide = cell.into());
                room
            }
            Self::Wide(cells) => &cells[rows],
        }
    }
}
